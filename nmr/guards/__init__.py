"""What keeps a public site standing: rules for every request, and limits on each client. See docs/limits.md."""
