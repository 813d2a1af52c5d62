package drypool_test

import (
	"net/http"
	"os"
	"testing"

	"drypool"
)

func TestAThrottledRequestIsInTheJournal(t *testing.T) {
	server := drypool.Start(t)
	server.Setenv()
	server.AddFault(drypool.Fault{"cloud": "gke", "effect": "throttle", "times": 1})

	clusters := "https://container.googleapis.com/v1/projects/" + os.Getenv("GOOGLE_PROJECT") + "/locations/-/clusters"
	request, _ := http.NewRequest("GET", clusters, nil)
	request.Header.Set("Authorization", "Bearer any")
	response, err := server.HTTPClient().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()

	if journal := server.Journal(); response.StatusCode != 429 || len(journal) != 1 || journal[0].Fault != "throttle" {
		t.Errorf("status %d, journal %+v", response.StatusCode, journal)
	}
}
