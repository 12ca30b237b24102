"""GitHub and GitLab on loopback, as far as we use them, written from their documentation and source.

A reply leaves out most fields that we never read. schemas.py checks the rest against what GitHub publishes.
GitLab's description of its API is in no package, so nothing checks that stand-in.
"""
