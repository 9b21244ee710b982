"""What runs inside a plugin's process.

That may be the user's own Python, so this folder needs only the standard library of Python 3.8. Where scidiagedit is
not installed, the folder is on the plugin's import path: hence the names of its files.
"""
