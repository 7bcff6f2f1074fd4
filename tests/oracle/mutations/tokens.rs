pub enum Token {
    Number(u64),
    Pair(u8, f32),
    End,
}

pub fn sum_tokens(tokens: &[Token], at: usize) -> Option<u64> {
    match tokens[at] {
        Token::Number(n) => n.checked_mul(3),
        Token::Pair(a, b) => Some(a as u64 / b as u64),
        Token::End => None,
    }
}

pub fn sum(bytes: &[u8; 6], visit: &dyn Fn(u8) -> u16) -> u16 {
    let (mut total, mut at) = (0, 0);
    while at < bytes.len() {
        total ^= visit(bytes[at]);
        at += 1;
    }
    total
}
