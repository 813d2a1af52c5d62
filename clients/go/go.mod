module drypool

go 1.21
