// Package drypool runs drypool for a test, and points cloud clients at it.
package drypool

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Server is a running drypool. Its methods fail the test on any error.
type Server struct {
	URL      string
	t        testing.TB
	firstSeq int64
}

// Fault is an entry of a scenario's "faults".
type Fault map[string]any

// Entry holds the most used members of a journal entry.
type Entry struct {
	Type, Cloud, Tenant, Operation, Resource, Rule, Fault string
	Status                                                int
}

func command(args ...string) *exec.Cmd {
	program := os.Getenv("DRYPOOL_BINARY")
	if program == "" {
		program = "drypool"
	}
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("drypool: %v", err)
	}
}

// Start runs a server with the given flags until the test ends, or attaches to the one that DRYPOOL_URL names.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := &Server{URL: os.Getenv("DRYPOOL_URL"), t: t}
	if s.URL == "" {
		s.launch(flags)
	} else if len(flags) > 0 {
		t.Fatalf("drypool: the running server at %s cannot take flags", s.URL)
	}
	var summary struct {
		LastSeq int64 `json:"last_seq"`
	}
	s.Control("GET", "summary", nil, &summary)
	s.firstSeq = summary.LastSeq
	return s
}

func (s *Server) launch(flags []string) {
	cmd := command(append([]string{"serve", "--ephemeral", "--listen", "127.0.0.1:0"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.t.Fatal("drypool did not start; its stderr says why")
	}
	s.URL = strings.TrimSpace(line[strings.LastIndex(line, " "):])
}

// Setenv gives the test, and the programs it starts, the client environment. Go reads the proxy and the CA
// bundle only once in a process, so give SDKs in the test itself HTTPClient too.
func (s *Server) Setenv() {
	s.t.Helper()
	output, err := command("env", "--json", "--url", s.URL, "--state", s.t.TempDir()).Output()
	s.must(err)
	var variables map[string]*string
	s.must(json.Unmarshal(output, &variables))
	for name, value := range variables {
		if value != nil {
			s.t.Setenv(name, *value)
		} else {
			s.t.Setenv(name, "") // So that it is restored afterwards.
			s.must(os.Unsetenv(name))
		}
	}
}

// HTTPClient sends every request to drypool, and trusts its CA.
func (s *Server) HTTPClient() *http.Client {
	s.t.Helper()
	proxy, err := url.Parse(s.URL)
	s.must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.send("GET", "ca.pem", nil))
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

func (s *Server) send(method, path string, body []byte) []byte {
	s.t.Helper()
	request, err := http.NewRequest(method, s.URL+"/_drypool/"+path, bytes.NewReader(body))
	s.must(err)
	request.Header.Set("Authorization", "Bearer "+os.Getenv("DRYPOOL_TOKEN"))
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	s.must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.must(err)
	if response.StatusCode >= 300 {
		s.t.Fatalf("drypool: %s %s: %s", method, path, answer)
	}
	return answer
}

// Control sends one request to the control API. The path follows /_drypool/; body and answer may be nil.
func (s *Server) Control(method, path string, body, answer any) {
	s.t.Helper()
	text, err := json.Marshal(body)
	s.must(err)
	if body == nil {
		text = nil
	}
	if text = s.send(method, path, text); answer != nil {
		s.must(json.Unmarshal(text, answer))
	}
}

// AddFault injects a fault until the test ends.
func (s *Server) AddFault(fault Fault) {
	s.t.Helper()
	var added struct{ ID int64 }
	s.Control("POST", "faults", fault, &added)
	s.t.Cleanup(func() { s.Control("DELETE", fmt.Sprint("faults/", added.ID), nil, nil) })
}

// Journal gives the entries since Start.
func (s *Server) Journal() []Entry {
	s.t.Helper()
	var journal struct{ Entries []Entry }
	s.Control("GET", fmt.Sprint("journal?since=", s.firstSeq), nil, &journal)
	return journal.Entries
}
