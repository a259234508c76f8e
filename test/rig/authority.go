package rig

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Authority is a certificate authority.
type Authority struct {
	KeyPair
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// KeyPair is a certificate and its PKCS #8 key, both in PEM.
type KeyPair struct{ Cert, Key string }

// NewAuthority makes a self-signed authority.
func NewAuthority(name string) *Authority {
	a := &Authority{key: newKey(), certificate: template(pkix.Name{Organization: []string{"io.strimzi"}, CommonName: name})}
	a.certificate.IsCA, a.certificate.KeyUsage = true, x509.KeyUsageCertSign
	a.KeyPair = a.sign(a.certificate, a.key)
	return a
}

// Issue makes a certificate that is good for a client, and for a server with any of the given names or addresses.
func (a *Authority) Issue(subject pkix.Name, hosts ...string) KeyPair {
	certificate := template(subject)
	for _, name := range hosts {
		if ip := net.ParseIP(name); ip != nil {
			certificate.IPAddresses = append(certificate.IPAddresses, ip)
		} else {
			certificate.DNSNames = append(certificate.DNSNames, name)
		}
	}
	return a.sign(certificate, newKey())
}

func (a *Authority) sign(certificate *x509.Certificate, key *ecdsa.PrivateKey) KeyPair {
	signed := must(x509.CreateCertificate(rand.Reader, certificate, a.certificate, key.Public(), a.key))
	return KeyPair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})),
	}
}

func template(subject pkix.Name) *x509.Certificate {
	return &x509.Certificate{
		Subject:               subject,
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		BasicConstraintsValid: true,
	}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// must is for calls that fail only through a mistake in this package.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
