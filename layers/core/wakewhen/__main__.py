"""`python -m wakewhen` is the wakewhen command."""

from wakewhen.cli import main

main()
