from tandem_mt.cli.main import main

main()
