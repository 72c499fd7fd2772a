"""Folders, open documents and settings, handed out as snapshots."""
