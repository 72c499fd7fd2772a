from ifly_ls.cli.main import main

if __name__ == "__main__":
    main()
