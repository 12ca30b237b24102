"""GitHub, GitLab and Gitea behind one interface. Nothing here knows of git or of the ledger."""
