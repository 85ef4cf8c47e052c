from cutcard.cli import main

main()
