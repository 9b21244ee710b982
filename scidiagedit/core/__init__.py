"""Plumbing that every stage shares: errors, files, workers, confined programs, pages and typed tables."""
