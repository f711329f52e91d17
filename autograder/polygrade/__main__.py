from polygrade.cli import main

main()
