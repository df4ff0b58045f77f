# Hand-written rules for the people of make_people.py.
domain: person
sources: [crm, erp, web, billing]
fields:
  first_name: text
  last_name: text
  dob: date
  street: text
  city: text
  postcode: code
  phone: phone
  email: email
match:
  rules:
    - exact: [email]
      similar: [{field: first_name, jaro_winkler: 0.8}, {field: last_name, jaro_winkler: 0.8}]
    - exact: [phone]
      similar: [{field: first_name, jaro_winkler: 0.88}]
    - exact: [dob, postcode]
      similar: [{field: first_name, jaro_winkler: 0.8}]
    - exact: [dob, last_name]
      similar: [{field: first_name, jaro_winkler: 0.9}]
