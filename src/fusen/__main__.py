from fusen.cli import main

main()
