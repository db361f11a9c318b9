from snoc.cli.app import main

main()
