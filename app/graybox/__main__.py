from graybox.cli.main import main

main()
