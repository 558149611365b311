/**
 * Each paragraph is a subject: the words that name it, a colon, and words that suggest it. They let "will it rain"
 * find a weather tool. A hyphen joins the words of a phrase. Model-written.
 */
export const topics = `
weather forecast: rain snow temperature humidity wind storm sunny cloudy precipitation thunderstorm hurricane celsius
fahrenheit meteorology climate fog heatwave uv rainfall snowfall hail drizzle blizzard tornado typhoon monsoon
sunrise sunset overcast frost dew windy rainy humid

air-quality pollution: smog pollutant aqi ozone pollen particulate emission

environment sustainability: carbon emission climate recycling renewable ecology conservation waste footprint greenhouse

earthquake disaster: seismic magnitude tremor tsunami volcano flood wildfire epicenter aftershock richter

travel trip: vacation holiday itinerary destination tourist tourism sightseeing hotel flight visit attraction tour
resort cruise passport visa luggage getaway backpacking landmark honeymoon abroad beach traveler accommodation sightsee
excursion backpacker all-inclusive road-trip layover overseas souvenir monument island tourist-attraction staycation
vacationer

hotel accommodation: lodging hostel motel resort airbnb suite stay guest check-in room inn homestay villa guesthouse
bungalow amenity overnight

flight airline: airport plane airfare layover departure arrival boarding fly aviation aircraft round-trip nonstop
one-way baggage runway pilot takeoff airway

transport transit: train bus subway metro railway station tram commute ferry taxi timetable ride platform shuttle uber
lyft rideshare high-speed intercity passenger

map location: address coordinate latitude longitude route direction distance nearby navigation geocode gps street
neighborhood satellite place drive walk mile kilometer elevation geography geographic terrain radius vicinity postcode
intersection avenue downtown

car vehicle: automotive dealer dealership sedan suv truck mileage engine tire toyota honda ford bmw tesla driver parking
motor vin ev charger charging fuel audi mercedes nissan hyundai chevrolet volkswagen hatchback horsepower motorcycle
petrol diesel gasoline mechanic supercharger

traffic road: highway roadwork congestion closure accident motorway lane detour

restaurant dining: dinner lunch brunch cuisine menu cafe bar bistro eat sushi pizza takeout reservation food dine eatery
steakhouse buffet burger seafood michelin bakery pub

recipe cooking: cook ingredient dish meal bake kitchen dinner breakfast lunch dessert vegan vegetarian chef chicken
pasta soup salad sauce gluten food eat grocery grill roast fry oven beef pork rice noodle cake bread cheese vegetable
spice snack appetizer potluck culinary homemade

nutrition diet: calorie protein vitamin carb carbohydrate fat nutrient meal healthy keto sugar weight-loss fiber sodium
cholesterol dietary dietitian paleo supplement low-carb nutritional bmi

drink beverage: wine beer cocktail coffee tea whisky sake brewery alcohol

fitness workout: exercise gym muscle cardio yoga strength running jogging stretching abs weight-loss trainer squat
push-up marathon pilates weightlifting bodybuilding treadmill endurance

health medical: doctor patient symptom disease diagnosis treatment hospital clinic medicine drug therapy clinical cancer
diabetes vaccine infection prescription surgery nurse virus flu covid pain blood healthcare physician illness disorder
syndrome tumor asthma allergy fever headache injury medication dosage pharmacy dental cardiology oncology epidemic
biomedical fda

wellness mental-health: stress anxiety meditation mindfulness sleep mood habit depression relax therapy motivation
self-care wellbeing burnout counseling loneliness gratitude procrastination self-improvement routine

biology genetics: gene protein dna rna genome cell variant mutation species organism enzyme bacteria

chemistry: molecule compound reaction chemical element acid solution atom polymer

physics: force velocity quantum energy mass particle gravity momentum wave

math calculate: equation formula algebra calculus integral derivative sum multiply divide subtract percentage average
square-root arithmetic geometry matrix solve probability factorial logarithm plus minus calculator

space astronomy: nasa planet mars moon star galaxy satellite rocket astronaut orbit telescope asteroid rover spacecraft
nebula solar-system jupiter saturn cosmos universe iss comet astrophysics astronomer exoplanet stellar celestial
constellation black-hole lunar eclipse meteor hubble spacex venus neptune milky-way cosmic space-station

astrology horoscope: zodiac tarot fortune aries taurus gemini leo virgo libra scorpio sagittarius capricorn aquarius
pisces birth-chart numerology divination astrological astrologer natal sun-sign star-sign retrograde psychic

finance stock: invest investment investor portfolio dividend ticker share equity trading market earnings nasdaq etf bond
fund valuation asset financial analyst hedge ipo bullish bearish volatility commodity gold cryptocurrency crypto bitcoin
shareholder nyse dow-jones wall-street ebitda market-cap securities futures brokerage retirement wealth mutual-fund
treasury forex candlestick aapl tsla silver

crypto blockchain: cryptocurrency bitcoin ethereum btc eth nft wallet defi token solana coin web3 smart-contract altcoin
dogecoin binance coinbase stablecoin usdt staking airdrop opensea uniswap polygon dao on-chain ens metamask

currency exchange-rate: dollar euro yen pound usd eur gbp jpy cny rupee peso yuan franc forex cad aud chf inr rmb krona
ruble dirham lira

bank banking: deposit withdraw balance loan mortgage interest-rate credit debit savings debt repayment lending lender
borrow borrowing refinance overdraft iban apr installment

payment billing: invoice charge refund subscription checkout payout receipt card dispute pay price coupon

accounting tax: ledger expense revenue profit budget bookkeeping payroll vat audit balance-sheet cash-flow deduction
taxation irs gst taxable depreciation fiscal

economy economic: gdp inflation unemployment recession macroeconomic tariff trade

insurance: premium coverage claim deductible insurer policyholder

shopping product: buy purchase shop store price deal discount cart brand retail amazon ebay ecommerce order bargain
laptop headphone smartphone electronics appliance furniture gadget shoe camera sale seller marketplace merchant walmart
etsy mall cheapest wishlist warranty e-commerce online-store iphone tablet television sneaker toy

gift present: birthday anniversary christmas wedding valentine occasion surprise graduation housewarming souvenir

fashion clothing: outfit dress wear shirt shoe jacket jeans style wardrobe accessory skirt pants sweater coat blouse
boots handbag jewelry stylish attire garment

beauty cosmetics: skincare makeup lipstick skin hair perfume fragrance moisturizer shampoo serum

real-estate property: house apartment home rent mortgage bedroom bathroom condo realtor landlord tenant listing housing
rental lease villa townhouse condominium acre realty homebuyer homeowner duplex residential zillow

shipping logistics: delivery parcel package courier freight warehouse tracking carrier cargo supply-chain

job career: hiring resume cv interview salary employer recruiter vacancy employment candidate applicant cover-letter
internship freelance profession linkedin hire talent freelancer recruit recruitment hiring-manager job-opening part-time
full-time intern occupation workplace headhunter

human-resources employee: hr payroll onboarding leave attendance staff benefits timesheet

sales crm: lead prospect deal opportunity customer pipeline contact salesforce hubspot quote outreach b2b upsell
cold-email

marketing advertising: campaign ad audience brand promotion conversion ppc adwords newsletter copywriting influencer
advertiser marketer branding slogan google-ads impression click-through

seo: keyword backlink serp ranking organic search-engine traffic meta-tag outrank sitemap pagerank search-ranking

company business: startup corporation competitor industry founder ceo funding enterprise entrepreneur headquarters
subsidiary acquisition merger inc ltd venture firm

support helpdesk: ticket customer complaint zendesk faq escalate sla

law legal: lawyer attorney court statute regulation legislation lawsuit contract judge rights crime criminal compliance
patent copyright trademark verdict litigation plaintiff defendant constitution tribunal judicial jurisdiction felony
ordinance gdpr divorce custody legality

politics government: election vote congress senate parliament president policy bill senator campaign lobbying minister
political politician democrat republican legislator referendum ballot governor mayor diplomacy congressional

charity nonprofit: donate donation volunteer fundraising ngo philanthropy foundation grant non-profit charitable donor
humanitarian fundraiser

news: headline breaking journalism newspaper press article current-events happening reporter media trending bbc cnn
reuters nytimes editorial bulletin coverage magazine

research paper: academic scholar journal citation arxiv pubmed publication literature thesis scientific study doi
peer-reviewed bibliography abstract scholarly researcher preprint dissertation bibtex scientist

education course: learn lesson student teacher school university college tutorial curriculum degree lecture tutor class
certification skill beginner coursera udemy teach mooc bootcamp syllabus classroom homework professor e-learning edx
textbook preschool kindergarten educational scholarship

quiz flashcard: memorize exam trivia question spaced-repetition revision practice

language translate: translation spanish french german chinese japanese korean italian portuguese russian arabic english
vocabulary grammar pronunciation fluent foreign phrase hindi dutch turkish polish swedish greek vietnamese thai mandarin
bilingual multilingual idiom ielts toefl slang

writing text: essay grammar proofread rewrite paragraph sentence blog copywriting spelling tone draft paraphrase

book reading: novel author literature fiction chapter ebook library bestseller isbn poem poetry novelist memoir
paperback audiobook kindle goodreads nonfiction

story storytelling: tale narrative character plot fiction fantasy adventure bedtime

history historical: ancient century war empire era medieval civilization dynasty revolution

encyclopedia knowledge: wikipedia wiki fact biography

religion: bible quran prayer church islam christian verse scripture god hadith faith spiritual

art museum: painting artist artwork gallery sculpture exhibition drawing portrait masterpiece painter artistic
renaissance impressionism monet picasso gogh artifact curator

music: song playlist album artist band singer lyrics spotify genre jazz rock pop chord guitar piano melody concert
listen musician musical rap hip-hop classical tune soundtrack rhythm dj vocal

podcast: episode listen radio host audio

movie tv: film cinema actor actress director series netflix streaming episode watch comedy drama thriller horror
documentary anime imdb sitcom hulu hbo disney trailer box-office oscar hollywood sci-fi binge cast

video: youtube clip footage transcript subtitle vlog tiktok watch stream mp4

image photo: picture photograph crop resize blur filter thumbnail pixel wallpaper illustration logo png jpg jpeg gif svg
photography photographer selfie grayscale watermark brightness rotate

audio speech: voice transcribe recording sound text-to-speech tts microphone pronounce narration aloud mp3 wav

design: figma canva layout font typography palette mockup wireframe logo icon ui ux poster banner

humor meme: joke funny laugh gif comedy pun

game gaming: player play puzzle multiplayer console xbox playstation nintendo steam rpg minecraft pokemon chess esports
quest dungeon dice board-game sudoku crossword gamer videogame gameplay fortnite roblox zelda warcraft dota valorant
mmorpg tic-tac poker trivia riddle

sport: football soccer basketball baseball hockey tennis cricket golf nba nfl nhl mlb league team score tournament
championship athlete match playoff standings coach olympic rugby boxing ufc volleyball badminton fifa uefa
premier-league world-cup goalkeeper striker quarterback stadium fixture

event ticket: concert festival venue theater show seat performance broadway musical theatre opera gig

outdoor park: hiking camping trail mountain fishing surfing ski climbing theme-park hike surf snowboard kayak campsite
national-park roller-coaster amusement disneyland

animal pet: dog cat bird wildlife breed veterinarian puppy fish

plant garden: flower soil seed crop farm agriculture fertilizer harvest tree irrigation gardening houseplant succulent
watering pruning orchid cactus herb compost

smart-home: thermostat light lamp sensor device iot appliance

energy power: electricity solar grid battery turbine kilowatt utility oil

personality: mbti introvert extrovert trait temperament psychology

time date: clock timezone today tomorrow yesterday hour minute utc weekday timestamp

calendar meeting: event appointment schedule invite attendee agenda availability reschedule busy rsvp zoom

task project: todo reminder deadline sprint backlog kanban milestone assignee priority checklist jira trello asana

note: notebook memo jot notion obsidian evernote journal reminder diary

email mail: inbox gmail outlook recipient attachment draft subject cc unread spam sender smtp mailbox

chat message: slack discord telegram whatsapp channel dm thread conversation sms teams emoji reaction

phone call: sms voicemail dial caller twilio mobile

social-media: twitter tweet instagram facebook tiktok linkedin reddit follower hashtag post influencer feed

form survey: questionnaire poll respondent response feedback

file: folder directory path filesystem disk upload download drive filename txt

document pdf: docx word-document page paragraph heading report ocr scan markdown doc docs

spreadsheet: excel sheet cell row column csv xlsx formula workbook pivot

presentation slide: powerpoint ppt pptx deck keynote

chart diagram: graph plot visualize histogram pie scatter flowchart mind-map mermaid uml axis line-chart bar-chart
heatmap infographic gantt venn sankey treemap radar

web website: url link page browser html scrape crawl internet online site http browse webpage homepage blog wordpress

browser automation: click screenshot navigate tab playwright puppeteer selenium scroll selector

domain dns: whois registrar hostname nameserver subdomain tld ip-address registrant registration

code programming: developer function script python javascript typescript java rust compile debug snippet library
framework sdk refactor syntax software coding algorithm react programmer coder golang kotlin swift php ruby css vue
angular frontend backend component regex

repository git: github gitlab commit branch merge pull-request fork clone repo diff issue release

build deploy: pipeline ci workflow release artifact jenkins rollback staging production

package dependency: npm pypi maven module library version

database sql: table query schema postgres postgresql mysql sqlite mongodb redis row column index record migration

cloud infrastructure: aws azure gcp server vm instance terraform region serverless hosting

container kubernetes: docker pod cluster helm node namespace k8s deployment

storage bucket: blob s3 object volume backup

monitoring log: metric alert incident trace latency uptime outage dashboard observability error on-call

security: vulnerability malware phishing threat breach hack firewall encryption exploit attack cve password leak
cybersecurity hacker ransomware scam fraud spoof pentest antivirus

identity permission: role access login sso oauth token credential user group

network: ip router subnet vpn proxy port bandwidth packet ping load-balancer

shell command: terminal bash ssh process script execute cli linux ubuntu powershell sudo

ai model: llm gpt prompt embedding machine-learning neural training inference chatbot fine-tune

data analytics: dataset statistics report metric insight kpi regression correlation

memory remember: recall memorize forget knowledge-graph

qr-code barcode: qr scan
`;
