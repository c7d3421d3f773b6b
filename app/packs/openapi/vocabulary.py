"""Everyday words for what APIs do and hold, in English and Korean. A pack's `words` add its own."""


def _table(text: str) -> dict[str, list[str]]:
    """Reads `name: word word` entries, which end at a semicolon or a line break."""
    entries = (entry.partition(":") for line in text.strip().splitlines() for entry in line.split(";"))
    return {name.strip(): words.split() for name, _, words in entries}


_STOP_WORDS = (
    "a an the of to for in on at by with from into as and or my me our we us you your it its i do does did "
    "all this that these those is are was be has have can please some someone up api json"
)
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Verbs that name an action and nothing more. A Korean verb is a stem, which takes any ending.
PLAIN_VERBS = _table("""
    read: list get show read view fetch retrieve see display 목록 조회 보여 확인 알려 가져 리스트
    create: create add new make post 추가 생성 등록 만들 작성
    update: update edit change modify rename patch put 수정 변경 바꾸 바꿔 고치 고쳐 편집
    delete: delete remove erase destroy 삭제 제거 지우 지워 없애
""")

# Words that suggest an action when a request begins with them. They are also searched for.
OPENING_WORDS = _table("""
    read: who what which when where how find search look check count download
    create: open start send write submit register invite set define upload buy attach
    update: set close reopen mark move turn enable disable pause resume stop cancel
    delete: drop clear cancel revoke detach
""")

# Each line holds words that different APIs use for much the same thing.
SYNONYMS = [
    line.split()
    for line in """
    search find look lookup filter query
    contact customer user person people client
    agent admin teammate staff operator
    member participant collaborator
    organization org company
    repository repo
    tag label
    comment note
    message sms text
    conversation chat thread
    webhook hook
    media image photo picture attachment
    settings configuration config preferences
    buy purchase
    close resolve end
    status state
    count many total
    history log
    """.strip().splitlines()
]

# A request in Korean must find a spec that is written in English.
KOREAN = _table("""
    account: 계정; user: 사용자 유저; member: 회원 멤버 구성원 팀원; customer: 고객; contact: 연락처
    agent: 상담원 상담사; admin: 관리자; employee: 직원; team: 팀; group: 그룹; department: 부서
    organization: 조직; company: 회사 기업; role: 역할; permission: 권한; profile: 프로필; owner: 소유자
    assignee: 담당자; participant: 참가자 참여자; invitation: 초대; segment: 세그먼트; lead: 리드
    conversation: 대화 상담; message: 메시지 메세지; sms: 문자; email: 이메일 메일; inbox: 수신함 인박스
    call: 통화; phone: 전화; number: 번호; recording: 녹음 녹화; queue: 대기열; notification: 알림
    ticket: 티켓 문의; issue: 이슈; comment: 댓글 코멘트; note: 메모 노트; reply: 답장 답글 답변
    label: 라벨 레이블; tag: 태그; category: 카테고리 분류; priority: 우선순위; status: 상태
    project: 프로젝트; task: 작업 태스크; milestone: 마일스톤; schedule: 일정 스케줄; event: 이벤트
    article: 게시글 아티클; document: 문서; file: 파일; folder: 폴더; image: 이미지 사진; attachment: 첨부
    page: 페이지; template: 템플릿; macro: 매크로; rule: 규칙; automation: 자동화; workflow: 워크플로
    order: 주문; product: 상품 제품; inventory: 재고; price: 가격; coupon: 쿠폰; discount: 할인
    payment: 결제; refund: 환불; invoice: 청구서 인보이스; subscription: 구독; plan: 요금제; balance: 잔액
    shipping: 배송; address: 주소; store: 매장; booking: 예약; contract: 계약; deal: 거래; campaign: 캠페인
    report: 보고서 리포트; statistics: 통계; usage: 사용량; log: 로그; history: 이력 내역; survey: 설문
    repository: 저장소 리포지토리; branch: 브랜치; commit: 커밋; release: 릴리스; review: 리뷰 검토
    settings: 설정; webhook: 웹훅; channel: 채널; bot: 봇; app: 앱; key: 키; token: 토큰; domain: 도메인
    attribute: 속성; field: 필드; name: 이름; title: 제목; description: 설명; version: 버전
    search: 검색 찾아 찾기; send: 보내 발송 전송; assign: 배정 할당; merge: 병합 합쳐; close: 종료 닫아
    cancel: 취소; block: 차단; archive: 보관; approve: 승인; export: 내보내; upload: 업로드
    download: 다운로드; today: 오늘; yesterday: 어제; daily: 일별; monthly: 월별; latest: 최신 최근
""")
