"""Test sets and translation memories in XML and SGML."""
