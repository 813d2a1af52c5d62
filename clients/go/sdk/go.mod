module drypool/sdk

go 1.24
