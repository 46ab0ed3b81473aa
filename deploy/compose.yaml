name: rigproof
services:
  rigproof:
    build: ..
    image: rigproof
    ports:
      - 127.0.0.1:3000:3000
    environment:
      # Passed on from the shell, if it is set there.
      - RIGPROOF_TOKEN
    cpus: 2
    mem_limit: 2g
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 90s
    restart: unless-stopped
