# One server for each job, as a service. Both images come from drypool's Dockerfile:
#   docker build --target server --tag "$CI_REGISTRY_IMAGE/drypool" .
#   docker build --target client --tag "$CI_REGISTRY_IMAGE/drypool-client" .
node-groups:
  image:
    name: $CI_REGISTRY_IMAGE/drypool-client
    entrypoint: [""]
  services:
    - name: $CI_REGISTRY_IMAGE/drypool
      alias: drypool
      command: [serve, --hostname, drypool]
  variables:
    # The service sees the job's variables too. It ends with the job, so a throwaway token will do.
    DRYPOOL_TOKEN: job-$CI_JOB_ID
  script:
    - export DRYPOOL_URL=http://drypool:4680
    - drypool exec --fail-on-leak -- ./test-node-groups.sh
  after_script:
    - drypool journal --url http://drypool:4680 --format jsonl > journal.jsonl
  artifacts:
    when: on_failure
    paths: [journal.jsonl]
