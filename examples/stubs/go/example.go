// Gives a customer a mobile number, keeps her other numbers, and reads her record back.
//
//	example [HOST:PORT]
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"google.golang.org/grpc"

	"example.com/ingotv1"
)

func text(s string) *ingotv1.Value {
	return &ingotv1.Value{Kind: &ingotv1.Value_Text{Text: s}}
}

func newMobileNumber() *ingotv1.IncorporateRequest {
	phones := &ingotv1.Collection{
		Op: ingotv1.CollectionOp_COLLECTION_OP_UPSERT,
		Items: []*ingotv1.Item{
			{Fields: map[string]*ingotv1.Value{"kind": text("mobile"), "number": text("555-0142")}},
		},
	}
	return &ingotv1.IncorporateRequest{
		Domain:    "customer",
		RequestId: "crm-change-1001", // Names the change, so a repeat takes no effect.
		Entities: []*ingotv1.Entity{{Source: "crm", Id: "42", Fields: map[string]*ingotv1.Value{
			"name":   text("Ada Byron"),
			"phones": {Kind: &ingotv1.Value_Collection{Collection: phones}},
		}}},
	}
}

func run(address string) error {
	connection, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer connection.Close()
	hub := ingotv1.NewHubServiceClient(connection)
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	written, err := hub.Incorporate(ctx, newMobileNumber())
	if err != nil {
		return err
	}
	// The call succeeds even if an entity is not taken in.
	for _, result := range written.Results {
		if result.Problem != nil {
			return errors.New(result.Problem.Message)
		}
		fmt.Println(result.Outcome)
	}

	read, err := hub.GetRecord(ctx, &ingotv1.GetRecordRequest{Domain: "customer", Ref: "crm:42"})
	if err != nil {
		return err
	}
	fields := read.GetRecord().GetFields()
	fmt.Println(fields["name"].GetText())
	for _, phone := range fields["phones"].GetCollection().GetItems() {
		fmt.Printf("%s: %s\n", phone.Fields["kind"].GetText(), phone.Fields["number"].GetText())
	}
	return nil
}

func main() {
	address := "127.0.0.1:7744"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
