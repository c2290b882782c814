<?php
// Installs WordPress with the theme named on the command line, and writes posts and a thread of comments.
define('WP_INSTALLING', true);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';

function wp_new_blog_notification() {}  // it would send mail

wp_install('Queue', 'dev', 'dev@example.com', false, '', 'a-benchmark-only');
wp_set_current_user(1);
kses_remove_filters();
switch_theme($argv[1]);
update_option('show_avatars', 0);
$category = wp_insert_term('Guides', 'category')['term_id'];

$classic = <<<'POST'
A worker takes one job at a time, and asks for the next when it has finished.

<h2>Start one</h2>
Pass the queue's name to <code>queue work</code>:
<pre>queue work mail \
  --retries 3</pre>
[caption width="80"]<img src="/wp-includes/images/w-logo-blue.png" alt="A worker" width="80" /> One worker serves two queues.[/caption]

<!--more-->
<table><tr><th>Signal</th><th>Effect</th></tr><tr><td>TERM</td><td>Finishes the job, then stops</td></tr></table>
Never run two workers on one folder.
POST;
$posts = [
    101 => ['Retries', file_get_contents(__DIR__ . '/wordpress_blocks.html')],
    102 => ['Workers', $classic],
    103 => ['Version 1.1', 'The pause now has a limit of thirty seconds.'],
];
foreach ($posts as $id => [$title, $content]) {
    wp_insert_post(wp_slash([
        'import_id' => $id, 'post_title' => $title, 'post_content' => $content, 'post_status' => 'publish',
        'post_category' => [$category],
    ]));
}

$parent = 0;
foreach ([
    'The pause grows without limit here, after about ten failures in a row. Is that meant?',
    "It is not. Until the next version, set the limit yourself:\n<pre>[queue]\n  longest_pause = 30</pre>",
    'That mended it, thanks.',
] as $number => $text) {
    $parent = wp_insert_comment([
        'comment_post_ID' => 101, 'comment_parent' => $parent, 'comment_content' => $text,
        'comment_author' => $number % 2 ? 'dev' : 'reader',
    ]);
}
