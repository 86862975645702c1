from firmloop.cli import main

main()
