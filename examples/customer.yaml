domain: customer
sources: [crm, billing, shop]
fields:
  name: {type: text, required: true}
  email: email
  tax_id: code
  tier: {type: enum, values: [gold, silver]}
  address: {group: {street: text, city: text}}
  nicknames: {items: text}
  phones: {items: {kind: text, number: text}, key: [kind]}
match:
  rules:
    - exact: [email]
    - exact: [tax_id]
