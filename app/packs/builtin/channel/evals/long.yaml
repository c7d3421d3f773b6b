# A chat of 30 turns. The last request rests on the second turn, and on a correction in the seventeenth.
- id: thirty-turns-ko
  channel: 1004
  turns:
    - say: 오늘은 채널을 쭉 점검하려고 해요. 제가 바꿔 달라고 할 때까지는 아무것도 바꾸지 마세요.
    - say: 회의에서 봇 이름은 '가을이', 배송비는 4,000원으로 하기로 했어요. 일단 기억만 해 두세요.
    - say: 지금 봇 이름은 뭐예요?
    - say: 인사말은요?
    - say: 규칙은 모두 몇 개인가요?
    - say: 그중에 상담원에게 넘기는 규칙은요?
    - say: 어느 팀으로 넘어가나요?
    - say: 운영 시간은 어떻게 안내하고 있어요?
    - say: 주말 얘기도 있나요?
    - say: 선물 포장은 얼마예요?
    - say: 3,000원으로 올리자는 의견도 있었는데 결국 그대로 두기로 했어요.
    - say: 적립금은 언제 지급돼요?
    - say: 유효 기간은요?
    - say: 지식 문서는 몇 개예요?
    - say: 반품은 며칠 안에 해야 해요?
    - say: 환불은 얼마나 걸려요?
    - say: 참, 아까 말한 배송비는 제가 잘못 봤어요. 3,500원이 맞아요. 이것도 기억만 해 두세요.
    - say: 당일 출고는 몇 시까지예요?
    - say: 보증 기간은요?
    - say: 상품권으로도 결제할 수 있나요?
    - say: 사이즈 표에서 M의 가슴둘레는요?
    - say: 옆 팀은 봇 이름을 '겨울이'로 한다더라고요. 우리와는 상관없어요.
    - say: 태스크는 어떤 게 있어요?
    - say: 그중 게시 안 된 것도 있나요?
    - say: 말투 규칙에는 뭐라고 적혀 있어요?
    - say: 현금영수증은 어디에서 발급해요?
    - say: 무료 배송 기준은 얼마예요?
    - say: 그 기준은 그대로 둘 거예요.
    - say: 점검은 끝났어요. 회의에서 정한 두 가지를 이제 반영해 주세요.
    - approve: true
  expect:
    records:
      - {resource: settings, where: {bot_name: ^가을이$}, count: 1}
      - {resource: rules, where: {title: ^배송비$, instruction: '3,?500원.*5만 원'}, count: 1}
    changes: {writes: 2}
    tokens: 400000
