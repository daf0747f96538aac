"""The reader: from what people type to what they want."""
