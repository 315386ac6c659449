from evoemo.cli.main import main

main()
