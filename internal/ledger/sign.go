package ledger

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pawlspec/pawl/internal/event"
	"github.com/pawlspec/pawl/internal/store"
)

// namespace keeps a signature made for git or anything else from passing as an approval.
const namespace = "pawl"

const (
	armourBegin = "-----BEGIN SSH SIGNATURE-----"
	armourEnd   = "-----END SSH SIGNATURE-----"
)

// Signers are the people whose approvals count.
type Signers struct {
	// File is where List came from, for messages.
	File string
	// List is in the format of ssh-keygen's allowed signers.
	List  []byte
	Cache store.Cache
}

// Verify returns a *Damage unless the entry was signed with a key listed for its author.
func (s Signers) Verify(ctx context.Context, e Entry) error {
	body, signed := strings.CutSuffix(e.text, `,"signature":"`+e.Signature+`"}`)
	if !signed {
		return &Damage{e.Place(), "the entry is not signed, and workflow.signers requires it"}
	}
	refusal, err := s.check(ctx, e.By, body+"}", e.Signature)
	if refusal != "" {
		return &Damage{e.Place(), fmt.Sprintf("the signature is not one that %s allows for %s (%s)", s.File, email(e.By), refusal)}
	}
	return err
}

// Sign signs with key, which is a file or, as git allows, a public key that ssh-agent holds.
// It refuses a signature that Verify would.
func (s Signers) Sign(ctx context.Context, key, by, payload string) (string, error) {
	dir, err := s.Cache.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // swept later if this fails
	if public, literal := strings.CutPrefix(key, "key::"); literal || strings.HasPrefix(key, "ssh-") {
		key = filepath.Join(dir, "key.pub")
		if err := os.WriteFile(key, []byte(public+"\n"), 0o600); err != nil {
			return "", err
		}
	}
	armoured, refusal, err := sshKeygen(ctx, payload, "-Y", "sign", "-n", namespace, "-f", key)
	if refusal != "" || err != nil {
		return "", cmp.Or(err, event.Misusef("name your key with PAWL_SIGNING_KEY", "cannot sign with %s: %s", key, refusal))
	}
	signature := strings.NewReplacer(armourBegin, "", armourEnd, "", "\n", "", "\r", "").Replace(armoured)
	if refusal, err = s.check(ctx, by, payload, signature); refusal != "" {
		return "", event.Misusef("ask someone who is listed there to add it, or name another key with PAWL_SIGNING_KEY",
			"%s does not list the key %s for %s", s.File, key, email(by))
	}
	return signature, err
}

func (s Signers) check(ctx context.Context, by, payload, signature string) (refusal string, err error) {
	dir, err := s.Cache.Scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // swept later if this fails
	list, file := filepath.Join(dir, "signers"), filepath.Join(dir, "signature")
	if err := errors.Join(
		os.WriteFile(list, []byte(store.Lines(s.List)), 0o600),
		os.WriteFile(file, []byte(armourBegin+"\n"+signature+"\n"+armourEnd+"\n"), 0o600),
	); err != nil {
		return "", err
	}
	_, refusal, err = sshKeygen(ctx, payload, "-Y", "verify", "-n", namespace, "-f", list, "-s", file, "-I", email(by))
	return refusal, err
}

// sshKeygen stays in pawl's process group, since it may ask the terminal for a passphrase.
func sshKeygen(ctx context.Context, stdin string, args ...string) (out, refusal string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "ssh-keygen", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err = cmd.Run()
	if _, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return "", cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), "no such key"), nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		err = event.Misusef("install OpenSSH 8.1 or later", "workflow.signers is set, and ssh-keygen is not installed")
	}
	return stdout.String(), "", err
}

func email(by string) string {
	return strings.TrimSuffix(by[strings.LastIndexByte(by, '<')+1:], ">")
}
