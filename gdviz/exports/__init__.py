"""Taking a picture home: one HTML file, a table of steps, or a script."""
