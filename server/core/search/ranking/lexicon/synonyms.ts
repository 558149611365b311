/** Each line holds words that can stand for one another. A hyphen joins the words of a phrase. Model-written. */
export const synonyms = `
get fetch retrieve obtain read show view display
list enumerate show browse
search find look-up look-for seek locate query
create add make new insert
create generate make build produce compose craft design
write save store persist
write compose draft
update edit modify change alter amend patch adjust set revise
delete remove destroy erase drop purge discard trash wipe
send post deliver dispatch transmit
publish post share
cancel abort terminate stop halt kill
start begin launch initiate trigger
run execute invoke trigger
restart reboot
pause suspend
enable activate turn-on
disable deactivate turn-off
copy duplicate clone replicate
move transfer relocate
merge combine join concatenate
split divide separate
convert transform conversion turn-into
calculate compute calculator calculation estimate
analyze analyse analysis analytics examine
evaluate assess assessment appraise
check verify validate confirm
compare comparison versus vs diff difference
summarize summarise summary recap tldr overview digest synopsis
translate translation translator
predict forecast prediction projection
monitor track watch observe
detect identify recognize spot
classify categorize classification
extract scrape parse crawl
download export
upload import
recommend suggest recommendation advice advise
explain explanation clarify interpret
improve enhance optimize optimise boost refine polish
fix repair resolve troubleshoot debug diagnose
rewrite rephrase paraphrase reword
book reserve reservation booking
buy purchase shop order
subscribe follow
approve accept
reject decline deny
block ban
restore recover undelete
reply respond answer response
notify alert notification remind reminder
assign allocate
sort order rank
count how-many
price cost how-much pricing fee fare
cheap affordable inexpensive budget low-cost
discount coupon deal promo voucher bargain
login log-in sign-in authenticate
logout log-out sign-out
signup sign-up register enroll
deploy deployment roll-out release
install setup set-up
configuration config setting preference setup
parameter param argument
information info detail metadata
status state health
history historical past
latest recent newest
current now present live real-time
near nearby nearest closest
trend trending hot viral popular
statistics stats metric
error exception failure fault crash
bug issue ticket defect
task todo to-do
pull-request pr merge-request mr
repository repo
directory folder dir
document doc
documentation docs manual reference
database db
spreadsheet sheet excel workbook worksheet xlsx xls
presentation slide deck powerpoint ppt pptx slideshow
word-document docx
markdown md
text txt
image picture photo photograph pic img png jpg jpeg
video clip footage mp4
audio sound mp3 wav
movie film cinema
song track tune music
tv television
chart graph plot visualization visualize
diagram flowchart
email mail e-mail gmail inbox
sms text-message
message msg dm chat
phone telephone mobile
conversation thread chat discussion
channel room
comment remark
note memo
meeting event appointment
calendar agenda schedule
user member account person people
customer client buyer
employee staff worker personnel
organization organisation org company business firm corporation enterprise
team group
contact address-book
permission access privilege right role
password passphrase credential secret
authentication auth authorization
certificate cert
url link hyperlink uri
website site web-page page web
internet web online
application app
kubernetes k8s
postgres postgresql pg
mongo mongodb
javascript js
typescript ts
python py
virtual-machine vm instance
server host machine
environment env
variable var
command cmd shell terminal cli
workflow pipeline
label tag
row record entry
column field
identifier id
invoice bill
payment charge pay transaction
refund reimburse money-back
salary wage pay compensation
revenue income earnings
expense spending expenditure
stock share equity ticker
cryptocurrency crypto coin
currency forex fx exchange-rate
finance financial
loan mortgage credit
product item goods merchandise
shop store retailer
shipment shipping delivery parcel package
inventory stock
advertisement ad advert advertising
job career vacancy employment position
resume cv curriculum-vitae
course class lesson tutorial
learn study
quiz test exam
paper article publication
academic scholarly scientific
news headline
review rating feedback
survey questionnaire poll
law legal legislation statute regulation
rule policy guideline
contract agreement
house home property real-estate housing
apartment flat condo
rent rental lease
hotel accommodation lodging
trip travel journey vacation holiday tour
flight airline airfare plane
car vehicle automobile auto
train rail railway
route direction navigation itinerary
location place position
coordinate latitude longitude geocode gps
city town
country nation
region area zone
zip-code postcode postal-code
restaurant eatery diner
food meal dish cuisine
recipe cooking
exercise workout fitness
doctor physician
drug medication medicine pharmaceutical
disease illness sickness disorder
child kid children
gift present
clothes clothing apparel outfit
soccer football
game match
gas petrol fuel gasoline
weather forecast
temperature temp
earthquake quake seismic
time clock
timezone time-zone
math maths mathematics
artificial-intelligence ai
machine-learning ml
speech voice spoken
transcript transcription transcribe caption subtitle
definition define meaning
color colour
center centre
catalog catalogue
license licence
favorite favourite bookmark star
size dimension
amount quantity
limit quota
usage consumption utilization
risk threat hazard
vulnerability cve weakness
backup snapshot
screenshot screen-capture
archive zip compress
template boilerplate
category genre kind
author writer
owner creator
`;
