/**
 * Each entry is an English word and what stands for it in Chinese (both scripts) and Japanese, so that a query in one
 * language finds a tool described in another. Model-written.
 */
export const translations = `
get 获取 獲取 取得 得到 获得; read 读取 讀取 阅读 読み取 読み込 読む; show 显示 顯示 查看 展示 表示; list 列出 列表 清单 一覧 リスト;
search 搜索 搜尋 查找 检索 寻找 検索 探す 探し; query 查询 查詢 クエリ 照会; create 创建 創建 新建 建立 作成 作る; add 添加 新增 增加 追加;
generate 生成; write 写入 寫入 撰写 書き込; save 保存 儲存; update 更新; edit 编辑 編輯 編集; change 修改 更改 変更;
set 设置 設置 設定; delete 删除 刪除 削除 消去; remove 移除; send 发送 發送 傳送 送信 送る 送っ; publish 发布 發布 投稿 公開;
reply 回复 回覆 返信; cancel 取消 キャンセル; start 启动 开始 開始 起動; stop 停止; run 运行 执行 執行 実行; copy 复制 複製 コピー;
move 移动 移動; merge 合并 合併 マージ; convert 转换 轉換 変換; calculate 计算 計算; analyze 分析 解析; check 检查 檢查 確認 チェック;
compare 比较 对比 比較; summary 总结 摘要 要約; translate 翻译 翻譯 翻訳; download 下载 下載 ダウンロード; upload 上传 上傳 アップロード;
export 导出 匯出 エクスポート; import 导入 匯入 インポート; recommend 推荐 推薦 おすすめ; reserve 预订 预约 預訂 予約; buy 购买 購買 購入;
open 打开 開く; close 关闭 關閉 閉じ; login 登录 登入 ログイン; deploy 部署 デプロイ; extract 提取 抽出; play 播放 再生;
file 文件 檔案 ファイル; folder 文件夹 目录 資料夾 フォルダ ディレクトリ; document 文档 文檔 文書 ドキュメント; text 文本 テキスト;
image 图片 图像 圖片 照片 画像 写真; video 视频 影片 動画 ビデオ; audio 音频 音声; voice 语音; music 音乐 音樂 音楽; song 歌曲;
movie 电影 電影 映画; book 图书 书籍 書籍 读书; game 游戏 遊戲 ゲーム; news 新闻 新聞 资讯 ニュース; article 文章 記事; paper 论文 論文;
trending 热榜 热搜 热门 热点 趋势 トレンド; ranking 排行榜 排行 榜单 排名 ランキング; weather 天气 天氣 天気; forecast 预报 預報 予報;
temperature 温度 气温 気温; map 地图 地圖 地図; address 地址 住所; location 位置 地点 場所; route 路线 路線 経路 ルート; city 城市 都市;
distance 距离 距離; nearby 附近 周边 近く; train 火车 列车 高铁 電車 列車 新幹線; station 车站 駅; ticket 车票 余票 门票 工单 チケット 切符;
flight 航班 机票 フライト 航空券; hotel 酒店 飯店 ホテル; travel 旅行 旅游; restaurant 餐厅 レストラン; recipe 菜谱 食谱 レシピ;
dish 菜品 料理; ingredient 食材; time 时间 時間 時刻; date 日期 日付; today 今天 今日; tomorrow 明天 明日; current 当前 目前 現在;
latest 最新; calendar 日历 日程 行事曆 黄历 カレンダー 予定; meeting 会议 會議 会議 ミーティング; event 事件 イベント;
task 任务 任務 待办 タスク; project 项目 專案 プロジェクト; note 笔记 筆記 メモ ノート; reminder 提醒 リマインダー; email 邮件 郵件 邮箱 メール;
message 消息 訊息 メッセージ; sms 短信 簡訊; channel 频道 頻道 チャンネル; comment 评论 評論 コメント; notification 通知;
contact 联系人 聯絡人 連絡先; phone 电话 電話; user 用户 用戶 使用者 ユーザー ユーザ; account 账户 账号 帳戶 アカウント; member 成员 メンバー;
team 团队 チーム; group 群组 グループ; customer 客户 客戶 顧客; employee 员工 員工 従業員 社員; company 公司 企业 会社 企業;
permission 权限 權限 権限; password 密码 密碼 パスワード; order 订单 訂單 注文; product 商品 产品 產品 製品; price 价格 價格 価格 値段;
payment 支付 付款 支払 決済; invoice 发票 發票 請求書; refund 退款 返金; inventory 库存 庫存 在庫; shipping 物流 快递 配送;
stock 股票 株価 株式; fund 基金; currency 货币 汇率 匯率 為替 通貨; balance 余额 残高; finance 金融 财务 財務; contract 合同 契約;
report 报告 报表 報告 レポート; chart 图表 圖表 グラフ チャート; table 表格 テーブル; presentation 演示文稿 幻灯片 スライド;
data 数据 資料 データ; database 数据库 資料庫 データベース; record 记录 記錄 レコード; log 日志 ログ; code 代码 程式碼 コード;
repository 仓库 リポジトリ; branch 分支 ブランチ; issue 问题 議題 課題 イシュー; error 错误 錯誤 エラー; server 服务器 伺服器 サーバー;
website 网站 网页 網站 網頁 ウェブ サイト; page 页面 ページ; link 链接 連結 リンク; browser 浏览器 ブラウザ; screenshot 截图 スクリーンショット;
domain 域名 ドメイン; status 状态 狀態 状態 ステータス; detail 详情 详细 詳細; information 信息 資訊 情報; content 内容 內容;
title 标题 標題 タイトル; name 名称 名字 名前; keyword 关键词 关键字 キーワード; category 分类 类别 カテゴリ; tag 标签 標籤 タグ;
history 历史 歷史 履歴; version 版本 バージョン; template 模板 テンプレート; component 组件 コンポーネント; model 模型 モデル;
character 角色 キャラクター; technology 科技 技术 技術; health 健康; medical 医疗 医療; law 法律; job 职位 招聘 求人; course 课程 講座;
sport 体育 スポーツ; statistics 统计 統計; horoscope 星座 运势 占い; random 随机 ランダム; all 所有 全部 すべて
`;
