"""What agents read: their paths, settings, servers, hooks and references. Only this package knows vendors."""
