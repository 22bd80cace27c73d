"""Reading and writing: models, tables and run folders."""
