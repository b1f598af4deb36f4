"""Reading files as people save them. Every error names the file, the line and the cause."""
