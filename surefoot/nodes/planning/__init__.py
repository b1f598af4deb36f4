"""Working with a chat model: asking it, and holding what it says against the evidence."""
