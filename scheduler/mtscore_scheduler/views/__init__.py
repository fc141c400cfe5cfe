"""What each kind of result looks like: its JSON document, and its tables."""
