from spar.cli import main

main()
