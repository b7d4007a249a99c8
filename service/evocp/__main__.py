from evocp.cli.main import main

main()
