"""Reading the user's text files, CSV files and workbooks."""
