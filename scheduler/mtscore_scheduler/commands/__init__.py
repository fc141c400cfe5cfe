"""The commands. Each parses options, calls the library, and prints.

They import the library inside their bodies, so that one command does not pay for what the others need.
"""
