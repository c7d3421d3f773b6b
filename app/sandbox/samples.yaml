# What the sample channels are made of, in each language. The businesses are invented.
en:
  names: [Maple Outfitters, Harbor Books, Juniper Pets, Copper Kettle Coffee, Northlight Cycles, Fern and Clay,
    Tidewater Swim, Paper Crane Stationery, Oak Lane Furniture, Bright Step Shoes, Wildflower Skincare,
    Summit Camping, Little Otter Toys, Bluebird Bakery, Red Barn Seeds, Quiet Hour Candles, Pixel Repair,
    Linen House, Trailhead Running, Golden Hour Cameras, Salt and Pine Kitchen, Meadow Tea, Anchor Luggage,
    Riverbend Music, Cloud Nine Bedding, Lantern Games]
  bot_name: Helper
  greeting: Hello! How can I help you today?
  teams: {support: Support, billing: Billing, logistics: Logistics}
  person:
    title: Talk to a person
    condition: The customer asks for a person
    instruction: Tell the customer that you are connecting them to the team.
    handoff: Always
    team: support
  rules:
    - {title: Opening hours, instruction: "Say that the team works on weekdays from 9:00 to 18:00."}
    - {title: Tone of voice, instruction: Answer in three sentences or fewer. Apologise once at most.}
    - title: Shipping fee
      condition: The customer asks what delivery costs
      instruction: Delivery costs $4, and is free for orders of $50 or more.
    - title: Gift wrapping
      condition: The order has not been packed yet
      instruction: Offer gift wrapping for $3, with a card of up to 100 characters.
    - title: Loyalty points
      condition: The customer asks when points arrive or expire
      instruction: Points arrive seven days after delivery and last for one year.
    - title: Receipts
      condition: The customer needs a receipt
      instruction: Explain that receipts are under My orders, then Details.
  knowledge:
    - title: Returns policy
      folder: Policies
      body: Unused items can be returned within seven days of delivery. Refunds take three working days.
    - title: Delivery times
      folder: Delivery
      body: Orders placed before 14:00 leave the same day and arrive in two to three working days.
    - title: Size chart
      kind: spreadsheet
      folder: Products
      description: Chest and waist in centimetres for each size. Use it for questions about fit.
      body: "Size,Chest,Waist\nS,90,76\nM,96,82\nL,104,90"
    - {title: Help centre, kind: site, url: "https://help.shop.example", crawl: done, body: "Orders, payments, accounts."}
    - {title: Warranty terms, kind: pdf, folder: Policies, body: Defects in manufacture are covered for one year.}
    - {title: Ways to pay, folder: Payments, body: "We take cards, bank transfers and gift vouchers."}
  refund:
    name: Refund
    trigger: The customer asks for a refund
    ask: What is your order number?
    done: Order {order_id} will be refunded.
  advice:
    name: Product advice
    trigger: The customer cannot choose between products
    instruction: Ask what the product is for, and suggest up to two.
    until: The customer has chosen, or says that they need no more help
  address:
    name: Change of address
    trigger: The customer wants an order sent somewhere else
    ask: What is the new address?
    done: We will send it to {address}.
  mixed: {title: Damaged item, instruction: Ask for a photo of the damage and offer a free replacement.}
ko:
  names: [단풍 상회, 바다 책방, 멍냥 마켓, 새벽 로스터리, 두바퀴 자전거, 흙과 잎 공방, 물결 수영복, 종이학 문구,
    참나무 가구, 사뿐 신발, 들꽃 화장품, 산마루 캠핑, 꼬마 수달 완구, 파랑새 제과, 텃밭 씨앗, 고요 향초,
    뚝딱 수리점, 포근 침구, 달려 러닝, 노을 카메라, 소금 부엌, 초록 찻집, 나들이 가방, 여울 악기]
  bot_name: 도우미
  greeting: 안녕하세요! 무엇을 도와드릴까요?
  teams: {support: 고객지원팀, billing: 정산팀, logistics: 물류팀}
  person:
    title: 상담원 연결
    condition: 고객이 상담원을 찾을 때
    instruction: 상담원에게 연결해 드린다고 안내하세요.
    handoff: 항상
    team: support
  rules:
    - {title: 운영 시간, instruction: 상담 시간은 평일 오전 9시부터 오후 6시까지라고 안내하세요.}
    - {title: 말투, instruction: 존댓말로 세 문장 안에 답하세요. 사과는 한 번만 하세요.}
    - title: 배송비
      condition: 고객이 배송비를 물을 때
      instruction: 배송비는 3,000원이며 5만 원 이상 주문하면 무료입니다.
    - title: 선물 포장
      condition: 아직 포장 전인 주문
      instruction: 2,000원에 선물 포장과 100자 이내의 카드를 넣을 수 있다고 안내하세요.
    - title: 적립금
      condition: 고객이 적립 시기나 유효 기간을 물을 때
      instruction: 적립금은 배송 완료 7일 뒤에 지급되며 1년 동안 쓸 수 있습니다.
    - title: 현금영수증
      condition: 고객이 영수증을 요청할 때
      instruction: 주문 내역의 상세 보기에서 발급할 수 있다고 안내하세요.
  knowledge:
    - title: 반품 정책
      folder: 정책
      body: 사용하지 않은 상품은 수령 후 7일 안에 반품할 수 있습니다. 환불에는 3영업일이 걸립니다.
    - title: 배송 기간
      folder: 배송
      body: 오후 2시 전에 주문하면 당일 출고되어 2~3영업일 안에 도착합니다.
    - title: 사이즈 표
      kind: spreadsheet
      folder: 상품
      description: 사이즈별 가슴둘레와 허리둘레(cm). 사이즈 문의에 사용합니다.
      body: "사이즈,가슴,허리\nS,90,76\nM,96,82\nL,104,90"
    - {title: 고객센터, kind: site, url: "https://help.shop.example/ko", crawl: done, body: "주문, 결제, 계정 안내."}
    - {title: 품질 보증서, kind: pdf, folder: 정책, body: 제조상의 결함은 1년 동안 보증합니다.}
    - {title: 결제 수단, folder: 결제, body: "카드, 계좌 이체, 상품권으로 결제할 수 있습니다."}
  refund:
    name: 환불
    trigger: 고객이 환불을 요청할 때
    ask: 주문 번호를 알려 주시겠어요?
    done: 주문 {order_id}의 환불이 접수되었습니다.
  advice:
    name: 상품 추천
    trigger: 고객이 어떤 상품을 고를지 망설일 때
    instruction: 용도를 묻고 상품을 두 개까지 추천하세요.
    until: 고객이 상품을 골랐거나 더 도움이 필요 없다고 할 때
  address:
    name: 배송지 변경
    trigger: 고객이 배송지를 바꾸고 싶어 할 때
    ask: 새 주소를 알려 주시겠어요?
    done: "새 배송지로 보내 드리겠습니다: {address}"
  mixed: {title: 파손 상품, instruction: 파손 부위의 사진을 요청하고 무료 교환을 안내하세요.}
