// All that the pages say, in English and Japanese.

const WORDS = {
  otherLanguage: ["日本語", "English"],
  annotate: ["Annotate", "アノテーション"],
  try: ["Try the model", "モデルを試す"],
  tokenPrompt: ["This server needs its token", "このサーバーのトークンを入力してください"],
  wrongToken: ["That token is wrong.", "トークンが違います。"],
  offline: ["The server does not answer. Keep this tab open: your work is sent as soon as it does.", "サーバーが応答しません。このタブを開いたままにしてください。復旧しだい送信します。"],
  namePrompt: ["Your name. Your labels are kept under it.", "お名前（ラベルはこの名前で保存されます）"],
  nameTaken: ["This name has answers already (posts: {}). If they are yours, press Start again. If not, choose another name.", "この名前には {} 件の回答があります。ご本人ならもう一度「開始」を押し、別の方なら名前を変えてください。"],
  start: ["Start", "開始"],
  changeName: ["Change annotator", "作業者を変更"],
  previous: ["Back", "前へ"],
  next: ["Next", "次へ"],
  nextUnanswered: ["Next unanswered", "次の未回答へ"],
  position: ["Post number", "投稿の番号"],
  progress: ["Progress", "進捗"],
  answered: ["{} answered", "{} 件回答済み"],
  export: ["Export", "書き出し"],
  spanHint: ["Click a term's first character, then its last (or ← → and Space). Nouns are green.", "対象語の最初の文字と最後の文字を順にクリックします（← → と Space でも選べます）。緑は名詞です。"],
  term: ["Term", "対象語"],
  add: ["Add", "追加"],
  update: ["Update", "更新"],
  clear: ["Clear", "選択を解除"],
  edit: ["Edit", "編集"],
  delete: ["Delete", "削除"],
  accept: ["Accept", "採用"],
  dismiss: ["Dismiss", "却下"],
  acceptAll: ["Accept all suggestions", "提案をすべて採用"],
  suggestion: ["suggestion", "提案"],
  noAspects: ["This post has no aspects", "対象語なし"],
  yourAnswer: ["Your answer", "あなたの回答"],
  unanswered: ["not answered yet", "未回答"],
  saving: ["saving…", "保存中…"],
  saved: ["saved", "保存済み"],
  needSpan: ["Choose a term in the post first.", "先に対象語を選んでください。"],
  needPolarity: ["Choose a polarity first.", "極性を選んでください。"],
  spanTaken: ["That term is labelled already: edit its entry.", "この対象語は登録済みです。一覧から編集してください。"],
  deleteFirst: ["Delete this post's aspects first.", "先に登録済みの対象語を削除してください。"],
  addFirst: ["Add or clear this entry before moving on.", "追加するか選択を解除してから移動してください。"],
  stale: ["Another window changed this answer, so your change was not saved. This is the saved one.", "別のウィンドウで回答が変更されたため、今の変更は保存していません。保存済みの回答を表示しています。"],
  allAnswered: ["Every post is answered.", "すべての投稿に回答しました。"],
  intensities: [["none", "weak", "medium", "strong"], ["なし", "弱", "中", "強"]],
  polarities: [["strongly negative", "negative", "neutral", "positive", "strongly positive"], ["強いネガティブ", "ネガティブ", "中立", "ポジティブ", "強いポジティブ"]],
  guidelines: ["Guidelines and keys", "ガイドラインとキー操作"],
  guidelineSections: [
    {
      "What to mark": [
        "A noun, or a word such as これ, that a feeling is about. In 駅前のパン屋、あれは当たりだ mark パン屋 and あれ.",
        "こと and its like, where they turn an action into the object of a feeling: 間に合ったことがうれしい.",
        "An adjective made into a noun: 静けさ in この町の静けさが好き.",
        "Nothing in a proverb or maxim that is about no particular thing. If nothing is left, answer that the post has no aspects.",
      ],
      "How strong": [
        "Judge by what the post says around the term. 新しい枕、よく眠れる gives 枕 polarity +1 and joy 1.",
        "An intensifier such as とても or めっちゃ adds 1.",
        "An interjection, or several exclamation marks, makes it 2 or more.",
        "So does an event that is grave for nearly anyone, such as a disaster or an accident.",
      ],
      Keys: [
        "1 to 5 set the polarity. Q W E R T Y U I raise each emotion, and lower it with Shift.",
        "Every change to your answer is saved at once. A suggestion counts only once you accept it.",
      ],
    },
    {
      "対象語の選び方": [
        "感情が向けられている名詞や「これ」などの指示詞を選びます。「駅前のパン屋、あれは当たりだ」なら「パン屋」と「あれ」です。",
        "行為を感情の対象にする「こと」なども選びます（例：間に合ったことがうれしい）。",
        "形容詞が名詞になった語も選びます（例：「この町の静けさが好き」の「静けさ」）。",
        "特定の対象を指さないことわざや格言からは選びません。何も残らなければ「対象語なし」にします。",
      ],
      "強さの決め方": [
        "対象語の前後の文脈で判断します。「新しい枕、よく眠れる」の「枕」は極性 +1、喜び 1 です。",
        "「とても」「めっちゃ」などの強調があれば 1 段階上げます。",
        "感動詞や複数の感嘆符があれば 2（中）以上にします。",
        "災害や事故など、ほとんどの人にとって深刻な出来事も 2（中）以上にします。",
      ],
      "キー操作": [
        "1〜5 で極性を選びます。Q W E R T Y U I で各感情を上げ、Shift と同時に押すと下げます。",
        "回答は変更のたびに保存されます。提案は採用するまで回答に含まれません。",
      ],
    },
  ],
  demo: ["This is a demo model, trained on model-written posts. Do not rely on its results.", "モデルが書いた投稿で学習したデモ用のモデルです。結果を信頼しないでください。"],
  typePost: ["Type a post", "投稿を入力してください"],
  typeTerms: ["Terms to rate, with spaces between", "評価する対象語（空白で区切る）"],
  writer: ["The writer feels", "書き手の感情"],
  reader: ["A reader sees", "読み手の印象"],
  wheelHint: ["Level (score). Petal area: the emotion's chance. Darker: level 2 and 3.", "数値は強さ（期待値）。花びらの面積は感情がある確率、濃い部分は強さ 2・3。"],
  adapted: ["adapted to you; dashed lines are before", "あなたに適応済み（破線は適応前）"],
  adapt: ["Adapt it to you", "あなたに適応させる"],
  adaptHint: ["Add about five of your own posts with what you felt. They are kept only in this tab.", "自分の投稿と、そのとき感じたことを 5 件ほど追加してください。このタブの中だけに保存されます。"],
  ownPost: ["One of your own posts", "あなたの投稿"],
  needText: ["Type one of your posts first.", "先に投稿を入力してください。"],
  cannotAdapt: ["This model does not adapt to a writer's own labels.", "このモデルは書き手自身のラベルには適応しません。"],
  limits: ["These are estimates of emotion in text, and no basis for judging an individual.", "テキストからの感情の推定であり、個人を評価する根拠にはなりません。"],
};

let language = localStorage.language ?? (navigator.language.startsWith("ja") ? "ja" : "en");

export const isJapanese = () => language === "ja";

export function say(key, value) {
  const words = WORDS[key][Number(isJapanese())];
  return value === undefined ? words : words.replace("{}", value.toLocaleString());
}

export function translatePage() {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-label]")) node.title = node.placeholder = say(node.dataset.label);
}

export function switchLanguage() {
  language = localStorage.language = isJapanese() ? "en" : "ja";
  translatePage();
}
