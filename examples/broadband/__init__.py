"""A broadband provider's desk, in a FastAPI app with SQLAlchemy and its own login."""
