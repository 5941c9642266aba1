"""The wakewhen command."""
