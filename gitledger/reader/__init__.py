"""The second reader: a language model that reads a diff. It can raise a level, and never lower one."""
