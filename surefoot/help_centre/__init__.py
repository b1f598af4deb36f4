"""A help centre: `articles` makes a read tool of a folder, or of a LangChain retriever."""
