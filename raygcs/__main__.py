from raygcs.cli.main import main

main()
