from troupe_host.process import main

main()
