import torch
from tiny import WORDS, random_rows

from tandem_mt.model.marian_layout import their_weights
from tandem_mt.networks.generator import OutputLanguage
from tandem_mt.networks.transformer import Transformer
from tandem_mt.training.recipe import checked, read_recipe
from tandem_mt.vocab.reserved import EOS, PAD, STARTS


def paper_network(size=None, **settings):
    recipe = checked(read_recipe("cyclegn-paper", {f"network.{key}": value for key, value in settings.items()}))
    size = size or recipe.vocabulary.size
    return Transformer(recipe.network, [OutputLanguage(STARTS[0], range(size), size)] * 2)


def test_the_published_network_has_the_published_number_of_parameters():
    with torch.device("meta"):
        network = paper_network()
    assert sum(weight.numel() for weight in network.parameters()) == 158_769_152


def test_a_small_one_gives_the_logits_of_transformers():
    from transformers import MarianConfig, MarianMTModel

    torch.manual_seed(0)
    size = WORDS[-1] + 1
    ours = paper_network(size, width=32, feed_forward=48, heads=4, encoder_layers=2, decoder_layers=3).eval()
    for weight in ours.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    config = MarianConfig(
        vocab_size=size,
        d_model=32,
        encoder_layers=2,
        decoder_layers=3,
        encoder_ffn_dim=48,
        decoder_ffn_dim=48,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        activation_function="relu",
        max_position_embeddings=128,
        pad_token_id=PAD,
        eos_token_id=EOS,
        decoder_start_token_id=STARTS[0],
    )
    theirs = MarianMTModel(config).eval()
    assert not theirs.load_state_dict(their_weights(ours), strict=False).unexpected_keys

    source, inputs = random_rows(5, seed=1), random_rows(5, seed=2)
    expected = theirs(source, attention_mask=source != PAD, decoder_input_ids=inputs).logits
    logits = ours.decode(ours.encode(source), inputs)[0] @ ours.output_table(1).T
    torch.testing.assert_close(logits, expected, atol=1e-4, rtol=1e-4)
