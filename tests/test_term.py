"""A whole term on each platform, from the download to the uploaded grades."""
