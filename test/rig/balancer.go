package rig

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

// Balancer spreads TCP connections over guards, as a Service does.
type Balancer struct {
	listener net.Listener

	mu       sync.Mutex
	backends []string
	next     int
	open     map[*net.TCPConn]chan struct{}
}

// NewBalancer listens at an address for the length of a test.
func NewBalancer(tb testing.TB, address string, guards ...*Guard) *Balancer {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", address)
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, listener.Close()) })
	b := &Balancer{listener: listener, open: map[*net.TCPConn]chan struct{}{}}
	for _, guard := range guards {
		b.backends = append(b.backends, guard.Webhook)
	}
	go func() {
		for {
			caller, err := listener.Accept()
			tcp, ok := caller.(*net.TCPConn)
			if err != nil || !ok {
				return
			}
			go b.relay(tcp)
		}
	}()
	return b
}

func (b *Balancer) relay(caller *net.TCPConn) {
	closed := make(chan struct{})
	b.mu.Lock()
	b.next++
	address := b.backends[b.next%len(b.backends)]
	b.open[caller] = closed
	b.mu.Unlock()
	defer close(closed)

	if backend, err := new(net.Dialer).DialContext(context.Background(), "tcp", address); err == nil {
		go func() {
			_, _ = io.Copy(caller, backend)
			_ = caller.CloseWrite()
		}()
		_, _ = io.Copy(backend, caller)
		_ = backend.Close()
	}
	_ = caller.Close()
}

// HangUp ends every connection and waits for its caller to notice, so that the next request needs a new handshake.
func (b *Balancer) HangUp() {
	b.mu.Lock()
	open := b.open
	b.open = map[*net.TCPConn]chan struct{}{}
	b.mu.Unlock()
	for caller, closed := range open {
		_ = caller.CloseWrite()
		<-closed
	}
}
