"""Chat models: how they are asked, what they are shown, and the forms that they fill in."""
